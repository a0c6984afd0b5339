; REWRITE. In a fixed type, an index that starts in a one-member struct or in an array may mean any field. The bytes of
; an array at an odd offset are counted from the array's start.
; RUN: run-case %s | FileCheck %s --implicit-check-not='select i1 {{.*}}, ptr'
@record = global { i32, { i32 }, i32, i32, [2 x i32] } { i32 10, { i32 } { i32 20 }, i32 30, i32 0, [2 x i32] [i32 7, i32 8] }
@packed = global <{ i16, [2 x i32] }> <{ i16 513, [2 x i32] [i32 100992003, i32 168364039] }>

; CHECK-LABEL: @from_wrapper(
; CHECK: br i1
define i64 @from_wrapper(i32 %i) {
  %wrapped = getelementptr inbounds i8, ptr @record, i32 4
  %at = getelementptr inbounds i32, ptr %wrapped, i32 %i
  %value = load i64, ptr %at, align 4
  ret i64 %value
}

define i32 @from_array(i32 %i) {
  %array = getelementptr inbounds i8, ptr @record, i32 16
  %at = getelementptr inbounds i32, ptr %array, i32 %i
  %value = load i32, ptr %at
  ret i32 %value
}

; The index is 4 * i - 8, so its constant starts in another field than its range says.
define i32 @with_addend(i32 %any) {
  %two = or i32 %any, 2
  %i = and i32 %two, 3
  %scaled = shl nsw i32 %i, 2
  %index = add nsw i32 %scaled, -8
  %array = getelementptr inbounds i8, ptr @record, i32 16
  %at = getelementptr inbounds i8, ptr %array, i32 %index
  %value = load i32, ptr %at
  ret i32 %value
}

define i8 @packed_byte(i32 %i) {
  %words = getelementptr inbounds i8, ptr @packed, i32 2
  %at = getelementptr inbounds i8, ptr %words, i32 %i
  %value = load i8, ptr %at
  ret i8 %value
}

define i32 @main() {
  %wide = call i64 @from_wrapper(i32 1)
  %thirty = trunc i64 %wide to i32
  %twenty = call i32 @from_array(i32 -3)
  %eight = call i32 @with_addend(i32 3)
  %byte = call i8 @packed_byte(i32 5)
  %again = zext i8 %byte to i32
  %a = add i32 %thirty, %twenty
  %b = add i32 %eight, %again
  %all = add i32 %a, %b
  %r = sub i32 %all, 66
  ret i32 %r
}

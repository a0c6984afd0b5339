define i32 @scale(i32 %x) {
  %a = mul i32 %x, 2
  %b = mul i32 %a, 3
  %c = sdiv i32 %b, 4
  %d = mul i32 %c, 8
  ret i32 %d
}

define i32 @walk(i1 %back) {
  %a = alloca [4 x i32]
  %last = getelementptr i32, ptr %a, i32 3
  store i32 7, ptr %last
  %p = select i1 %back, ptr %last, ptr %a
  call void @inspect(ptr %p)
  %v = load i32, ptr %p
  ret i32 %v
}

define void @inspect(ptr %p) {
  ret void
}

; Exits with 0 if @scale is right.
define i32 @main() {
  %got = call i32 @scale(i32 -1)
  %error = sub i32 %got, -8
  ret i32 %error
}

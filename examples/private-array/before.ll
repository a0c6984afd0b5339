; A step over [4 x i8] is one element of this array, not four.
define i32 @pick(<4 x i32> %values, i64 %i) {
  %array = alloca [4 x i32]
  store <4 x i32> %values, ptr %array, align 4
  %element = getelementptr inbounds [4 x i8], ptr %array, i64 %i
  %value = load i32, ptr %element
  ret i32 %value
}


define i32 @pick(<4 x i32> %values, i64 %i) {
  %value = extractelement <4 x i32> %values, i64 %i
  ret i32 %value
}

; SKIP. Webs that would not pay, or that leave no room for their code.
; RUN: run-case %s --set 'pack.when="profitable"' | FileCheck %s

; CHECK: "function": "three_bytes",
; CHECK-NEXT: "instruction": "%{{.*}}<3 x i8>
; CHECK-NEXT: "reason": "packing does not pay
define void @three_bytes(i1 %c, ptr %p, ptr %q) {
entry:
  %a = load <3 x i8>, ptr %p
  br i1 %c, label %then, label %join
then:
  %b = load <3 x i8>, ptr %q
  br label %join
join:
  %m = phi <3 x i8> [ %a, %entry ], [ %b, %then ]
  store <3 x i8> %m, ptr %p
  ret void
}

; CHECK: "function": "pad_operand",
; CHECK: "reason": "an exception pad leaves no room to convert its operand"
define void @pad_operand(<4 x i8> %v) personality ptr @personality {
entry:
  invoke void @pad_operand(<4 x i8> %v) to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none [<4 x i8> %v]
  cleanupret from %pad unwind to caller
done:
  ret void
}

declare i32 @personality(...)

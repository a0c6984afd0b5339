; Frames of callers and callees do not overlap, siblings share, and a later run stays clear of all of them.
; RUN: irrewrite -q -S -r intel-scratch --set 'scratch.base={"global": "scratch"}' --set scratch.max_bytes=16 %s -o %t.ll --report %t.json
; RUN: cat %t.ll %t.json | FileCheck %s
; RUN: irrewrite -q -S -r intel-scratch --set 'scratch.base={"global": "scratch"}' --set scratch.max_bytes=16 --set scratch.thread=0 %s -o %t.own.ll
; RUN: not grep hw.thread %t.own.ll && grep -F '= !{i64 24}' %t.own.ll
; RUN: irrewrite -q -r intel-scratch --set 'scratch.base={"global": "scratch"}' --set scratch.thread=0 %t.own.ll -o /dev/null --report - | grep '"bytes_per_lane": 44'
; Threads that share the memory lie one stride apart, which no later run may grow.
; RUN: for thread in 0 1; do \
; RUN:   irrewrite -q -r intel-scratch --set 'scratch.base={"global": "scratch"}' --set scratch.thread=$thread %t.ll -o /dev/null --report %t.later.json; \
; RUN:   grep '"bytes_per_lane": 24' %t.later.json && grep 'threads already lie 24 bytes a lane apart' %t.later.json || exit 1; \
; RUN: done
; RUN: irrewrite -q -r intel-scratch --set scratch.base=0 --set 'scratch.thread={"global": "n"}' %s -o /dev/null --report - | grep 'cannot obtain thread: it has the type ptr'
; RUN: exits-with 2 irrewrite -r intel-scratch %s 2>&1 | grep -- '--set scratch.base=JSON'
; RUN: irrewrite -q -r intel-scratch --set 'scratch.base={"argument": 1}' %s -o /dev/null --report - | grep 'cannot obtain base: @kernel has no argument 1'
; RUN: irrewrite -q -r intel-scratch --set scratch.base=0 --set 'scratch.lanes={"global": "n"}' %s -o /dev/null --report - | grep 'cannot obtain lanes: it has the type ptr, which is not an integer'

; CHECK: define void @kernel(i32 %i) {
; CHECK-NEXT: call i32 @llvm.genx.GenISA.simdSize()
; CHECK: call i16 @llvm.genx.GenISA.simdLaneId()
; CHECK: call i32 @llvm.genx.GenISA.hw.thread.id.alloca.i32()
; CHECK: mul i64 %{{.*}}, 24
; CHECK: call void @left(i32 %i){{$}}
define void @kernel(i32 %i) memory(none) {
  %a = alloca [6 x i8]
  %p = getelementptr inbounds i8, ptr %a, i32 %i
  store i8 1, ptr %p
  call void @left(i32 %i) memory(none)
  call void @right()
  ret void
}

; CHECK-LABEL: define internal void @left(
; CHECK: mul i64 2, %
define internal void @left(i32 %i) memory(none) {
  %a = alloca [4 x i32]
  store i32 %i, ptr %a
  ret void
}

; CHECK-LABEL: define internal void @right(
; CHECK: mul i64 2, %
define internal void @right() {
  %a = alloca [2 x i32]
  store i32 2, ptr %a
  %later = alloca [5 x i32]
  ret void
}

; CHECK: "bytes_per_lane": 24
; CHECK: "reason": "its function is recursive
define void @recursive() {
  %a = alloca i32
  call void @recursive()
  ret void
}

; CHECK: "reason": "its function has its address taken
@callback = global ptr @taken
define void @taken() {
  %a = alloca i32
  ret void
}

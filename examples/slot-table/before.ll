; LLVM has merged two loads of slots into one load from a select of their addresses.
@slot_true = external global ptr
@slot_false = external global ptr

define ptr @kernel(ptr %state, i1 %flag) {
  %slot = select i1 %flag, ptr @slot_true, ptr @slot_false
  %object = load ptr, ptr %slot
  ret ptr %object
}

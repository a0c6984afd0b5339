; RewritePass as a function pass, and LegacyRewritePass. The rule makes @get read @global, so @main must return 42.

; RUN: c++ -std=c++17 -fno-rtti -I%root/include -isystem $(llvm-config --includedir) %S/Inputs/host.cpp -o %t \
; RUN:   $(llvm-config --ldflags --libs --system-libs) -Wl,-rpath,$(llvm-config --libdir)
; RUN: %t legacy < %s | exits-with 42 lli
; RUN: %t bare < %s | exits-with 42 lli

; GlobalsAA is not trusted later in the same function pipeline, nor after it.
; RUN: %t 'require<globals-aa>,function(read-global,dse)' < %s | exits-with 42 lli
; RUN: %t 'require<globals-aa>,cgscc(function(read-global,dse))' < %s | exits-with 42 lli
; RUN: %t 'require<globals-aa>,function(read-global),function(dse)' < %s | exits-with 42 lli

; Nor is a caller's MemorySSA, whether GlobalsAA or an attribute told it that the call reads nothing.
; RUN: %t 'require<globals-aa>,function(require<memoryssa>),function(read-global,dse)' < %s | exits-with 42 lli
; RUN: sed 's/noinline/memory(none)/' %s | %t 'function(require<memoryssa>),function(read-global,dse)' | exits-with 42 lli

; Both obey the pass gate.
; RUN: %t legacy -opt-bisect-limit=0 < %s | exits-with 1 lli
; RUN: %t 'function(read-global)' -opt-bisect-limit=0 < %s | exits-with 1 lli
; RUN: %t 'function(read-global)' -opt-bisect-limit=1 < %s | exits-with 42 lli

@global = internal global i32 0

define i32 @get() noinline nounwind willreturn nosync nocallback {
  %v = freeze i32 1
  ret i32 %v
}

define i32 @between() noinline nounwind willreturn nosync nocallback {
  %v = call i32 @get()
  ret i32 %v
}

define i32 @main() {
  store i32 42, ptr @global
  %v = call i32 @between()
  store i32 7, ptr @global
  ret i32 %v
}

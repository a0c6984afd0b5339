; REWRITE. New code has the location of the code that it stands for, and the variable follows its value.
; RUN: run-case %s | FileCheck %s
; CHECK: %m = select i1 %c, i32 {{.*}} !dbg [[SELECT:![0-9]+]]
; CHECK-NEXT: dbg{{.}}value({{.*}}i32 %m,
; CHECK-NEXT: store i32 %m, ptr %p, align 4, !dbg [[STORE:![0-9]+]]
; CHECK-DAG: [[SELECT]] = !DILocation(line: 2,
; CHECK-DAG: [[STORE]] = !DILocation(line: 3,
define void @f(i1 %c, <4 x i8> %v, ptr %p) !dbg !3 {
  %m = select i1 %c, <4 x i8> %v, <4 x i8> zeroinitializer, !dbg !DILocation(line: 2, scope: !3)
  call void @llvm.dbg.value(metadata <4 x i8> %m, metadata !4, metadata !DIExpression()), !dbg !DILocation(line: 2, scope: !3)
  store <4 x i8> %m, ptr %p, !dbg !DILocation(line: 3, scope: !3)
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "m", scope: !3, file: !1, type: !DIBasicType(name: "uchar4", size: 32))

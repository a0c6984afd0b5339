"""Kernels with small vectors, in shapes other than those of test/cases/small-vector-kernels.ll."""

PROLOGUE = """
define amdgpu_kernel void @{name}(ptr addrspace(1) %x, ptr addrspace(1) %y, ptr addrspace(1) %z, i32 %n) {{
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp ult i32 %t, %n
  %px = getelementptr VEC, ptr addrspace(1) %x, i32 %t
  %py = getelementptr VEC, ptr addrspace(1) %y, i32 %t
  %pz = getelementptr VEC, ptr addrspace(1) %z, i32 %t
  %a = load VEC, ptr addrspace(1) %px
"""

STORE = """
  store VEC %r, ptr addrspace(1) %pz
  ret void"""


def diamond(then: str, join: str = "") -> str:
    result = "%m" if join else "%r"
    return f"""
  br i1 %c, label %then, label %join
then:
  %l = load VEC, ptr addrspace(1) %py
  {then}
  br label %join
join:
  {result} = phi VEC [ %a, %entry ], [ %b, %then ]
  {join}{STORE}"""


def loop(body: str) -> str:
    return f"""
  br label %loop
loop:
  %m = phi VEC [ %a, %entry ], [ %r, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %q = getelementptr VEC, ptr addrspace(1) %py, i32 %i
  %b = load VEC, ptr addrspace(1) %q
  {body}
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:{STORE}"""


def crossing(use: str) -> str:
    return f"""
  store volatile i32 0, ptr addrspace(1) %x
  br i1 %c, label %then, label %done
done:
  ret void
then:
  {use}{STORE}"""


SHAPES = {
    "switch": f"""
  switch i32 %t, label %join [ i32 1, label %one  i32 2, label %two  i32 5, label %three ]
one:
  %b = load VEC, ptr addrspace(1) %py
  br label %join
two:
  %d = load VEC, ptr addrspace(1) %pz
  br label %join
three:
  br label %join
join:
  %r = phi VEC [ %a, %entry ], [ %b, %one ], [ %d, %two ], [ splat (i8 7), %three ]{STORE}""",
    "two_webs": f"""
  %e = load VEC, ptr addrspace(1) %pz
  br i1 %c, label %then, label %join
then:
  %b = load VEC, ptr addrspace(1) %py
  %f = load VEC, ptr addrspace(1) %y
  br label %join
join:
  %r = phi VEC [ %a, %entry ], [ %b, %then ]
  %s = phi VEC [ %e, %entry ], [ %f, %then ]
  store VEC %s, ptr addrspace(1) %px{STORE}""",
    "select_loop": loop("%k = icmp eq i32 %i, %t\n  %r = select i1 %k, VEC %b, VEC %m"),
    "select_xor_loop": loop("%k = icmp ult i32 %i, %t\n  %o = xor VEC %m, %b\n  %r = select i1 %k, VEC %o, VEC %m"),
    "sub_loop": loop("%r = sub VEC %m, %b"),
    "shift_loop": loop("%h = lshr VEC %m, splat (i8 1)\n  %r = xor VEC %h, %b"),
    "max_loop": loop("%r = call VEC @llvm.umax.SUFFIX(VEC %m, VEC %b)"),
    "mul_add_loop": loop("%p = mul VEC %m, %b\n  %r = add VEC %p, %a"),
    "crossing": crossing("%r = or VEC %a, splat (i8 32)"),
    "crossing_mul": crossing("%r = mul VEC %a, %a"),
    "and_diamond": diamond("%b = and VEC %a, %l"),
    "mul_diamond": diamond("%b = mul VEC %a, %l"),
    "lane_diamond": diamond("%b = insertelement VEC %l, i8 9, i32 1"),
    "mul_sink": diamond("%b = freeze VEC %l", "%r = mul VEC %m, %m"),
}


# Switches, selects in loops, several webs, and values that cross blocks with no phi.
CONTROL_FLOW = ("switch", "select_loop", "select_xor_loop", "two_webs", "crossing")


def module(lane_counts: tuple[int, ...] = (2, 3, 4, 8, 16)) -> str:
    text = 'target triple = "amdgcn-amd-amdhsa"\n'
    for lanes in lane_counts:
        for shape, body in SHAPES.items():
            kernel = PROLOGUE.format(name=f"v{lanes}_{shape}") + body + "\n}\n"
            text += kernel.replace("VEC", f"<{lanes} x i8>").replace("SUFFIX", f"v{lanes}i8")
    return text

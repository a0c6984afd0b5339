// Generated from rules/*.json by cmake/embed-rule-sets.cmake.
{"amdgpu", R"json({
  "version": 1,
  "description": "Late lowering for AMDGPU. Run it after the last InstCombine, right before code generation.",
  "rules": [
    {"name": "pack", "kind": "coerce-web", "element_bits": [4, 8]},
    {
      "name": "buffer",
      "kind": "legalize-access",
      "address_spaces": [7],
      // The hardware checks bounds on whole words, and some modes ignore an address's two low bits.
      "align_merges": true,
      "legal_types": [
        "i8", "i16", "i32", "i64", "i128", "half", "bfloat", "float", "double",
        "<2 x i16>", "<4 x i16>", "<8 x i16>", "<2 x half>", "<4 x half>", "<8 x half>",
        "<2 x i32>", "<3 x i32>", "<4 x i32>", "<2 x float>", "<3 x float>", "<4 x float>",
        "<2 x i64>", "<2 x double>",
        "ptr addrspace(*)", "ptr addrspace(7)", "ptr addrspace(8)"
      ]
    }
  ]
}
)json"},
{"gpu-common", R"json({
  "version": 1,
  "description": "Opt-in expansions that many GPU back ends want. Run it after the last InstCombine, which undoes most.",
  "rules": [
    {
      "name": "drop-markers", "kind": "pattern",
      "description": "Drops assumptions and lifetime markers.",
      "for": {"marker": ["assume", "lifetime.start", "lifetime.end"]},
      "match": ["call void @llvm.$marker(...)"],
      "replace": [],
      "tests": [{"input": ["declare void @llvm.assume(i1)",
                           "define void @f(i32 %x) {",
                           "  %c = icmp ne i32 %x, 0",
                           "  call void @llvm.assume(i1 %c)",
                           "  ret void",
                           "}"],
                 "lacks": ["llvm.assume", "icmp"]}]
    },
    {
      "name": "funnel-shift", "kind": "pattern",
      "description": "The far operand moves in two steps, so that a shift of 0 does not shift it by the whole width.",
      "for": [{"op": "fshl", "near": "a", "far": "b", "in": "shl", "out": "lshr"},
              {"op": "fshr", "near": "b", "far": "a", "in": "lshr", "out": "shl"}],
      "match": ["%r = call T @llvm.$op(%a, %b, %n)"], "where": "bits(T) > 1",
      "replace": ["%by = urem %n, bits(T)",
                  "%kept = $in %$near, %by",
                  "%once = $out %$far, 1",
                  "%rest = sub bits(T) - 1, %by",
                  "%moved = $out %once, %rest",
                  "%r = or %kept, %moved"],
      "tests": [{"input": ["declare i32 @llvm.fshl.i32(i32, i32, i32)",
                           "define i32 @f(i32 %a, i32 %b, i32 %n) {",
                           "  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 %n)",
                           "  ret i32 %r",
                           "}"],
                 "has": ["freeze i32 %n", "lshr i32 %b, 1"], "lacks": ["llvm.fshl"]}]
    },
    {
      "name": "copysign", "kind": "pattern",
      "match": ["%r = call T @llvm.copysign(%x, %y)"], "where": "bits(T) <= 64",
      "types": {"I": "withBits(T, bits(T))"},
      "replace": ["%xi = bitcast %x to I",
                  "%yi = bitcast %y to I",
                  "%size = and %xi, mask(bits(T) - 1)",
                  "%sign = and %yi, 1 << (bits(T) - 1)",
                  "%both = or %size, %sign",
                  "%r = bitcast %both to T"],
      "tests": [{"input": ["declare float @llvm.copysign.f32(float, float)",
                           "define float @f(float %x, float %y) {",
                           "  %r = call float @llvm.copysign.f32(float %x, float %y)",
                           "  ret float %r",
                           "}"],
                 "has": ["2147483647", "-2147483648"], "lacks": ["llvm.copysign"]}]
    },
    {
      "name": "unsigned-saturation", "kind": "pattern",
      "for": [{"op": "add", "wrapped": "ult", "limit": -1}, {"op": "sub", "wrapped": "ugt", "limit": 0}],
      "match": ["%r = call @llvm.u$op.sat(%a, %b)"],
      "replace": ["%plain = $op %a, %b",
                  "%over = icmp $wrapped %plain, %a",
                  "%r = select %over, $limit, %plain"],
      "tests": [{"input": ["declare i8 @llvm.usub.sat.i8(i8, i8)",
                           "define i8 @f(i8 %a, i8 %b) {",
                           "  %r = call i8 @llvm.usub.sat.i8(i8 %a, i8 %b)",
                           "  ret i8 %r",
                           "}"],
                 "has": ["freeze i8 %a", "freeze i8 %b", "icmp ugt"], "lacks": ["llvm.usub"]}]
    },
    {
      "name": "signed-saturation", "kind": "pattern",
      "for": [{"op": "add", "other": "plain"}, {"op": "sub", "other": "a"}],
      "match": ["%r = call T @llvm.s$op.sat(%a, %b)"],
      "replace": ["%plain = $op %a, %b",
                  "%flipped = xor %plain, %a",
                  "%risky = xor %$other, %b",
                  "%both = and %flipped, %risky",
                  "%over = icmp slt %both, 0",
                  "%sign = ashr %a, bits(T) - 1",
                  "%limit = xor %sign, mask(bits(T) - 1)",
                  "%r = select %over, %limit, %plain"],
      "tests": [{"input": ["declare i8 @llvm.sadd.sat.i8(i8, i8)",
                           "define i8 @f(i8 %a, i8 %b) {",
                           "  %r = call i8 @llvm.sadd.sat.i8(i8 %a, i8 %b)",
                           "  ret i8 %r",
                           "}"],
                 "has": ["127"], "lacks": ["llvm.sadd"]}]
    },
    {
      "name": "narrow-zero-count", "kind": "pattern",
      "description": "Counts in 32 bits, with a guard bit just past the value.",
      "for": [{"op": "ctlz", "shift": "32 - bits(T)", "guard": "31 - bits(T)"},
              {"op": "cttz", "shift": "0", "guard": "bits(T)"}],
      "match": ["%r = call T @llvm.$op(%x, C)"], "where": "bits(T) < 32",
      "types": {"W": "withBits(T, 32)"},
      "replace": ["%wide = zext %x to W",
                  "%placed = shl %wide, $shift",
                  "%guarded = or %placed, 1 << ($guard)",
                  "%count = call @llvm.$op(%guarded, true)",
                  "%r = trunc %count to T"],
      "tests": [{"input": ["declare i16 @llvm.ctlz.i16(i16, i1)",
                           "define i16 @f(i16 %x) {",
                           "  %r = call i16 @llvm.ctlz.i16(i16 %x, i1 false)",
                           "  ret i16 %r",
                           "}"],
                 "has": ["@llvm.ctlz.i32"], "lacks": ["@llvm.ctlz.i16"]}]
    },
    {
      "name": "wide-zero-count", "kind": "pattern",
      "for": [{"op": "ctlz", "first": "high", "second": "low"}, {"op": "cttz", "first": "low", "second": "high"}],
      "match": ["%r = call T @llvm.$op(%x, C)"], "where": "bits(T) == 64",
      "types": {"W": "withBits(T, 32)"},
      "replace": ["%low = trunc %x to W",
                  "%upper = lshr %x, 32",
                  "%high = trunc %upper to W",
                  "%near = call @llvm.$op(%$first, false)",
                  "%far = call @llvm.$op(%$second, false)",
                  "%beyond = add %far, 32",
                  "%empty = icmp eq %$first, 0",
                  "%count = select %empty, %beyond, %near",
                  "%r = zext %count to T"],
      "tests": [{"input": ["declare i64 @llvm.cttz.i64(i64, i1)",
                           "define i64 @f(i64 %x) {",
                           "  %r = call i64 @llvm.cttz.i64(i64 %x, i1 false)",
                           "  ret i64 %r",
                           "}"],
                 "has": ["@llvm.cttz.i32"], "lacks": ["@llvm.cttz.i64"]}]
    },
    {
      "name": "sdiv-by-power", "kind": "pattern",
      "match": ["%r = sdiv T %x, C"], "where": "isPowerOf2(C) && sgt(C, 1)",
      "replace": ["%sign = ashr %x, bits(T) - 1",
                  "%bias = lshr %sign, bits(T) - log2(C)",
                  "%sum = add %x, %bias",
                  "%r = ashr %sum, log2(C)"],
      "tests": [{"input": ["define i32 @f(i32 %x) {", "  %r = sdiv i32 %x, 8", "  ret i32 %r", "}"],
                 "has": ["freeze i32 %x"], "lacks": ["sdiv"]}]
    },
    {
      "name": "srem-by-power", "kind": "pattern",
      "match": ["%r = srem T %x, C"], "where": "isPowerOf2(C) && sgt(C, 1)",
      "replace": ["%sign = ashr %x, bits(T) - 1",
                  "%bias = and %sign, C - 1",
                  "%sum = add %x, %bias",
                  "%rest = and %sum, C - 1",
                  "%r = sub %rest, %bias"],
      "tests": [{"input": ["define i32 @f(i32 %x) {", "  %r = srem i32 %x, 8", "  ret i32 %r", "}"],
                 "lacks": ["srem"]}]
    },
    {
      "name": "compare-high-half", "kind": "pattern",
      "description": "A bound whose low half cannot tip the comparison.",
      "for": [{"is": "ult", "low": 0}, {"is": "uge", "low": 0}, {"is": "slt", "low": 0}, {"is": "sge", "low": 0},
              {"is": "ugt", "low": -1}, {"is": "ule", "low": -1}, {"is": "sgt", "low": -1}, {"is": "sle", "low": -1}],
      "match": ["%r = icmp $is T %x, C"], "where": "bits(T) == 64 && trunc(C, 32) == $low",
      "types": {"W": "withBits(T, 32)"},
      "replace": ["%upper = lshr %x, 32", "%high = trunc %upper to W", "%r = icmp $is %high, trunc(C >> 32, 32)"],
      "tests": [{"input": ["define i1 @f(i64 %x) {", "  %r = icmp slt i64 %x, 0", "  ret i1 %r", "}"],
                 "has": ["icmp slt i32"]}]
    },
    {
      "name": "compare-low-half", "kind": "pattern",
      "for": {"is": ["eq", "ne"]},
      "match": ["%bits = and T %x, C1", "%r = icmp $is %bits, C2"], "where": "bits(T) == 64 && (C1 | C2) >> 32 == 0",
      "types": {"W": "withBits(T, 32)"},
      "replace": ["%low = trunc %x to W", "%tested = and %low, trunc(C1, 32)", "%r = icmp $is %tested, trunc(C2, 32)"],
      "tests": [{"input": ["define i1 @f(i64 %x) {", "  %b = and i64 %x, 6", "  %r = icmp eq i64 %b, 2", "  ret i1 %r", "}"],
                 "has": ["icmp eq i32"], "lacks": ["and i64"]}]
    },
    {
      "name": "merge-constant-geps", "kind": "pattern",
      "for": {"flag": ["inbounds", ""]},
      "match": ["%p = gep $flag %base, C1", "%r = gep $flag %p, C2"],
      "replace": ["%r = gep $flag %base, C1 + C2"],
      "tests": [{"input": ["define ptr @f(ptr %base) {",
                           "  %p = getelementptr inbounds i32, ptr %base, i64 3",
                           "  %r = getelementptr inbounds i8, ptr %p, i64 4",
                           "  ret ptr %r",
                           "}"],
                 "has": ["getelementptr inbounds i8, ptr %base, i64 16"]}]
    },
    {
      "name": "merge-byte-geps", "kind": "pattern",
      "description": "Only offsets as wide as the pointer: a narrower sum could overflow.",
      "match": ["%p = gep %base, %i", "%r = gep %p, %j"], "where": "oneUse(%p) && bits(%i) >= bits(%base)",
      "replace": ["%sum = add %i, %j", "%r = gep %base, %sum"],
      "tests": [{"input": ["define ptr @f(ptr %base, i64 %i, i64 %j) {",
                           "  %p = getelementptr i8, ptr %base, i64 %i",
                           "  %r = getelementptr i8, ptr %p, i64 %j",
                           "  ret ptr %r",
                           "}"],
                 "has": ["add i64 %i, %j"], "lacks": ["%p ="]}]
    },
    {
      "name": "bfloat-min-max", "kind": "pattern",
      "for": {"op": ["minnum", "maxnum", "minimum", "maximum"]},
      "match": ["%old = call T @llvm.$op(%a, %b)"], "where": "element(T) == bfloat",
      "types": {"W": "withElement(T, float)"},
      "replace": ["%x = fpext %a to W", "%y = fpext %b to W", "%wide = call flags(%old) @llvm.$op(%x, %y)", "%r = fptrunc %wide to T"],
      "tests": [{"input": ["declare bfloat @llvm.minnum.bf16(bfloat, bfloat)",
                           "define bfloat @f(bfloat %a, bfloat %b) {",
                           "  %r = call nnan bfloat @llvm.minnum.bf16(bfloat %a, bfloat %b)",
                           "  ret bfloat %r",
                           "}"],
                 "has": ["call nnan float @llvm.minnum.f32"]}]
    },
    {
      "name": "bfloat-abs", "kind": "pattern",
      "match": ["%old = call T @llvm.fabs(%a)"], "where": "element(T) == bfloat",
      // By way of float, a signalling NaN would become quiet.
      "types": {"W": "withElement(T, i16)"},
      "replace": ["%bits = bitcast %a to W", "%rest = and %bits, 0x7fff", "%r = bitcast %rest to T"],
      "tests": [{"input": ["declare <2 x bfloat> @llvm.fabs.v2bf16(<2 x bfloat>)",
                           "define <2 x bfloat> @f(<2 x bfloat> %a) {",
                           "  %r = call <2 x bfloat> @llvm.fabs.v2bf16(<2 x bfloat> %a)",
                           "  ret <2 x bfloat> %r",
                           "}"],
                 "has": ["and <2 x i16>", "32767"], "lacks": ["call"]}]
    },
    {
      "name": "widen-bools", "kind": "retype-web", "from": "i1", "to": "i32", "through": ["phi", "select"],
      "pack": ["%out = zext %in to i32"], "unpack": ["%out = trunc %in to i1"],
      "tests": [{"input": ["define i32 @f(i1 %c, i1 %a) {",
                           "  %s = select i1 %c, i1 %a, i1 true",
                           "  %r = zext i1 %s to i32",
                           "  ret i32 %r",
                           "}"],
                 "has": ["select i1 %c, i32"], "lacks": ["trunc"]}]
    },
    {
      "name": "widen-odd", "kind": "retype-web", "from": "T", "to": "i32",
      "where": "isInteger(T) && !isVector(T) && bits(T) > 1 && bits(T) < 32 && bits(T) != 8 && bits(T) != 16",
      "through": ["phi", "select", "and", "or", "xor"],
      "pack": ["%out = zext %in to i32"], "unpack": ["%out = trunc %in to T"],
      "steps": [{"for": {"op": ["add", "sub", "mul"]},
                 "match": ["%r = $op %a, %b"], "replace": ["%t = $op %a, %b", "%r = and %t, mask(bits(T))"]}],
      "sinks": [{"for": {"is": ["eq", "ne", "ult", "ule"]},
                 "match": ["%r = icmp $is %a, %b"], "replace": ["%r = icmp $is %a, %b"]}],
      "tests": [{"input": ["define i1 @f(i3 %a, i3 %b) {",
                           "  %sum = add nsw i3 %a, %b",
                           "  %r = icmp ugt i3 %sum, 2",
                           "  ret i1 %r",
                           "}"],
                 "has": ["add i32", ", 7", "icmp ult i32 2"], "lacks": ["nsw", "trunc"]}]
    },
    {
      "name": "bitcast-web", "kind": "retype-web", "from": "T", "to": "U", "boundary": "free",
      "description": "Carries a web in the type that all its entries and exits cast from and to.",
      // Vectors of bytes are what coerce-web takes webs out of, and no target can select an x86_amx.
      "where": "(isInteger(U) || isFloat(U)) && (!isVector(U) || bits(U) > 8)",
      "pack": ["%out = bitcast %in to U"], "unpack": ["%out = bitcast %in to T"],
      "tests": [{"input": ["define float @f(i1 %c, float %x) {",
                           "  %bits = bitcast float %x to i32",
                           "  %s = select i1 %c, i32 %bits, i32 0",
                           "  %r = bitcast i32 %s to float",
                           "  ret float %r",
                           "}"],
                 "has": ["select i1 %c, float %x, float 0.0"], "lacks": ["bitcast"]}]
    }
  ]
}
)json"},
{"intel-private", R"json({
  "version": 1,
  "description": "Private arrays as vectors. Run it after inlining and SROA; a later InstCombine tidies the result.",
  "rules": [
    {"name": "arrays", "kind": "private-array", "mode": "vector", "max_bytes": 256}
  ]
}
)json"},
{"intel-scratch", R"json({
  "version": 1,
  "description": "Private arrays in interleaved scratch memory. Run it last, after linking and inlining; set scratch.base.",
  "rules": [
    {
      "name": "scratch",
      "kind": "private-array",
      "mode": "transposed",
      "chunk_bytes": 4,
      "lanes": {"call": "llvm.genx.GenISA.simdSize", "type": "i32"},
      "lane_id": {"call": "llvm.genx.GenISA.simdLaneId", "type": "i16"},
      // If base is already this hardware thread's own, set this to 0.
      "thread": {"call": "llvm.genx.GenISA.hw.thread.id.alloca.i32", "type": "i32"}
    }
  ]
}
)json"},
{"julia-metal", R"json({
  "version": 1,
  "description": "Slots as a table for Julia on Metal. Run it after optimisation; set slots.base to the table's address.",
  "rules": [
    {
      "name": "slots",
      "kind": "slot-table",
      "slots": ["jl_global#*", "jl_sym#*", "+*", "[*]*"],
      "runtime_globals": ["jl_*"],
      // Metal's shader validation does not keep the bits of a pointer that is loaded.
      "load_as": "word",
      "closed": true
    }
  ]
}
)json"},
{"vulkan", R"json({
  "version": 1,
  "description": "Typed addresses for Vulkan SPIR-V. Run it after all optimisation: InstCombine undoes it.",
  "rules": [
    {"name": "typed", "kind": "typed-access"}
  ]
}
)json"},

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
      "lane_id": {"call": "llvm.genx.GenISA.simdLaneId", "type": "i16"}
    }
  ]
}
)json"},
{"julia-metal", R"json({
  "version": 1,
  "description": "Slots as a table for Julia on Metal. Run it after optimisation; set slots.slots to the slots' names.",
  "rules": [
    {
      "name": "slots",
      "kind": "slot-table",
      "runtime_globals": ["jl_*"],
      // A kernel's first argument points to its state, and the state's second word to the table.
      "base": {"load": {"argument": 0}, "offset": 8, "type": "ptr addrspace(1)"},
      "load_as": "original"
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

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

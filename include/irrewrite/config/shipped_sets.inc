// Generated from rules/*.json by cmake/embed-rule-sets.cmake.
{"amdgpu", R"json({
  "version": 1,
  "description": "Late lowering for AMDGPU. Run it after the last InstCombine, right before code generation.",
  "rules": [
    {"name": "pack", "kind": "coerce-web", "element_bits": [4, 8]}
  ]
}
)json"},

schema: spec-driven

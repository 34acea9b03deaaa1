"""The part of joust that measures Python suites. `docs/architecture.md` maps it."""

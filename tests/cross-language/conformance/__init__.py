"""The machinery of the conformance suite. docs/conformance.md is its manual."""

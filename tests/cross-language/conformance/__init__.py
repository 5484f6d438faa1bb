"""The machinery of the conformance suite. ../README.md is its manual."""

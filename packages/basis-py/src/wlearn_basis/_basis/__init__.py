"""The basis models: a sampled feature map followed by a linear readout."""

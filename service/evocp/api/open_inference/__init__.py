"""/v2: the Open Inference Protocol, which Triton, KServe and MLServer speak."""

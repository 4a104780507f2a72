"""Turns a Python model into the sampler that a C++ user would have written. docs/architecture.md has an overview.

Each module imports only from those before it: values, code, objects, source, liveness, sampler, writer, known, numbers,
functions, arrays, variables, sharing, flow, sequences, array_functions, draws, plain_calls, calls, tracing,
expressions, statements, outputs, inputs, models.
"""

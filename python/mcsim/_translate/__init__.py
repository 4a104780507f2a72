"""Turns a Python model into the sampler that a C++ user would have written. docs/architecture.md has an overview.

Each module imports only from those before it: values, code, objects, source, liveness, sampler, writer, known, numbers,
functions, arrays, views, variables, sharing, flow, sequences, copies, whole_arrays, reductions, array_functions, draws,
plain_calls, operators, calls, tracing, expressions, statements, outputs, inputs, models.
"""

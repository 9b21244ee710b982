"""The functions that `import scidiagedit` offers. Each takes a command's plain values, and hands them to a stage.

There is a module for each job, so that calling one function loads no other job's libraries.
"""

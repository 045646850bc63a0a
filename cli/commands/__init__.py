"""One module for each command, named after it. Its docstring is the command's help, and it defines:

    add_arguments(parser)
    run(arguments) -> Report | Steps[Report]
    describe(report) -> str          optional: what to print in place of the table of findings

Every module is imported for every command, so each imports its work inside `run`.
"""

from tracemart.cli import main

main(prog_name="tracemart")

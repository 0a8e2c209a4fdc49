from vrmltool.cli import main

main(prog_name="vrml")

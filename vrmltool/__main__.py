from vrmltool.cli import run

run()

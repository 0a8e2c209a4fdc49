# `make demo` and `make test` set up all that they need on Debian and Ubuntu.

PYTHON ?= python3
WORLDS ?= $(or $(wildcard ../shared),samples)
BIN := .venv/bin
VRML := $(BIN)/vrml
ENVIRONMENT := .venv/.installed
ESLINT := node_modules/.bin/eslint
VSCE := editors/vscode/node_modules/.bin/vsce

.PHONY: demo test browsers corpus fuzz bench wheel vscode vscode-test lowest desktops pictures generated lock opengl peers

demo: $(ENVIRONMENT) opengl
	@command -v npm >/dev/null || scripts/system-packages npm
	$(VRML) validate samples/mistakes.wrl || [ $$? = 1 ]
	$(VRML) validate --strict samples/room.wrl samples/door.wrl samples/orrery.wrl
	$(VRML) upgrade samples/room.wrl -o build/demo/room97.wrl
	$(VRML) render build/demo/room97.wrl -o build/demo/room.png
	$(VRML) render samples/door.wrl --click Handle@0 --time 0 --time 0.75 --time 1.5 -o build/demo/door.png
	$(VRML) render samples/orrery.wrl --time 1 -o build/demo/orrery.png
	$(VRML) publish samples -o build/demo/site --quiet || [ $$? = 1 ]
	@echo "The results are in build/demo. To visit the site, run: $(VRML) serve build/demo/site"

test: $(ENVIRONMENT) $(ESLINT) opengl
	@command -v javac >/dev/null || scripts/system-packages default-jdk-headless
	@command -v ffmpeg >/dev/null || scripts/system-packages ffmpeg
	@command -v fluidsynth >/dev/null || scripts/system-packages fluidsynth timgm6mb-soundfont
	@command -v xvfb-run >/dev/null || scripts/system-packages xvfb xauth
	@command -v glslangValidator >/dev/null || scripts/system-packages glslang-tools
	@command -v chromium >/dev/null || scripts/system-packages chromium
	$(BIN)/python -c 'from vrmltool.web.player import find_player; find_player(None, print)'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(ESLINT) --max-warnings 0 .
	node_modules/.bin/tsc
	scripts/lint-java
	$(BIN)/pytest -q -n auto

# The slow tests in Chromium, and the main tests of pages in Firefox and WebKit. This needs Debian.
browsers: $(ENVIRONMENT) opengl
	@scripts/system-packages chromium firefox-esr pulseaudio webkit2gtk-driver xvfb xauth ffmpeg fluidsynth timgm6mb-soundfont
	$(BIN)/pip install -q -c requirements.lock -e '.[browsers]'
	@command -v npm >/dev/null || scripts/system-packages npm
	$(BIN)/python -c 'from vrmltool.web.player import find_player; find_player(None, print)'
	xvfb-run -a $(BIN)/pytest -q -m thorough $(ARGS)

# QUICK=1 leaves out the checks that need other programs or much time.
corpus: $(ENVIRONMENT) opengl $(if $(QUICK),,peers build/gltf)
	$(BIN)/python -m tests.corpus "$(WORLDS)" $(if $(QUICK),--quick) $(ARGS)

fuzz: $(ENVIRONMENT)
	$(BIN)/python -m tests.fuzz $(ARGS)

bench: $(ENVIRONMENT) opengl peers
	$(BIN)/python -m tests.benchmarks $(ARGS)

# Install as a user would, from a wheel and from git, and try it outside the checkout.
wheel: $(ENVIRONMENT) opengl
	scripts/try-install $(PYTHON)

# The extension for VS Code, as build/vrmltool.vsix. This needs Node.js 20.
vscode: $(VSCE)
	@mkdir -p build
	cd editors/vscode && npm run --silent package

vscode-test: $(ENVIRONMENT) $(VSCE)
	cd editors/vscode && PATH="$(CURDIR)/$(BIN):$$PATH" npm test --silent

# The tests, with each dependency at the lowest version that pyproject.toml allows.
lowest: $(ENVIRONMENT) opengl
	$(BIN)/pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --resolution lowest-direct --no-header -o build/lowest.txt
	$(PYTHON) -m venv --clear build/lowest
	build/lowest/bin/pip install -q -r build/lowest.txt -e '.[dev]'
	build/lowest/bin/pytest -q -n auto

# Check that the dependencies have wheels for Windows and macOS, so that installing needs no compiler.
# The PyOpenGL that pyrender pins has no wheel, but it is pure Python.
desktops: $(ENVIRONMENT)
	$(BIN)/pip install -q uv
	@for platform in x86_64-pc-windows-msvc aarch64-apple-darwin; do for version in 3.11 3.12 3.13 3.14; do \
		$(BIN)/uv pip compile -q pyproject.toml --python-platform $$platform --python-version $$version \
			--only-binary :all: --no-binary pyopengl >/dev/null || exit; \
		echo "$$platform, Python $$version: no compiler is needed"; \
	done; done

pictures: $(ENVIRONMENT) opengl
	$(VRML) render samples/room.wrl --size 400x300 -o docs/pictures/room.png
	$(VRML) render samples/door.wrl --click Handle@0 --time 0:5 --fps 10 --size 400x300 -o docs/pictures/door.gif
	$(VRML) render samples/meeting.wrl --input samples/meeting.toml --as Ben --time 0:7 --fps 8 --size 400x300 \
		-o docs/pictures/meeting.gif
	$(BIN)/python -m scripts.site_pictures

generated: $(ENVIRONMENT)
	@mkdir -p build
	$(BIN)/python -m scripts.node_stubs > vrmltool/nodes.pyi
	$(BIN)/python -m vrmltool.language.syntax.grammar > build/table.py && mv build/table.py vrmltool/language/syntax/stored_table.py
	$(VRML) explain --markdown > docs/rules.md

lock: $(ENVIRONMENT)
	$(BIN)/pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --extra dev --universal --python-version 3.11 \
		--fork-strategy fewest --no-header -o requirements.lock

$(ENVIRONMENT): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/system-packages python3 python3-venv
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.lock
	$(BIN)/pip install -q --no-deps -e .
	touch $@

$(ESLINT): package-lock.json
	@command -v npm >/dev/null || scripts/system-packages npm
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(VSCE): editors/vscode/package-lock.json
	@command -v npm >/dev/null || scripts/system-packages npm
	cd editors/vscode && npm ci --omit=optional --ignore-scripts --no-audit --no-fund
	touch $@

opengl:
	@scripts/system-packages libegl1 libgl1 libgl1-mesa-dri

peers: $(ENVIRONMENT)
	@scripts/system-packages assimp-utils view3dscene python3-pivy xvfb xauth time chromium npm ffmpeg fluidsynth timgm6mb-soundfont
	-@scripts/system-packages chromium-headless-shell  # It opens pages sooner, where the system has it.
	$(BIN)/pip install -q -c requirements.lock -e '.[robots]'

build/gltf:
	@command -v npm >/dev/null || scripts/system-packages npm
	npm install --prefix $@ --no-audit --no-fund gltf-validator@2.0.0-dev.3.10

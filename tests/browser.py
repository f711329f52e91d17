"""A real Chromium and a real JupyterLab for tests. Import the fixtures by name to use them."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect, sync_playwright

PATIENCE_MS = 60_000
# Chromium's own toolbar is made of pages, and each new window would start a process for them.
# This list replaces Playwright's, so it repeats those that steady tests or keep off the network.
UNUSED_FEATURES = (
    *("InitialWebUI", "PreloadTopChromeWebUI", "WebUIReloadButton"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"),
    *("SpareRendererForSitePerProcess", "RenderDocument", "Translate"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding"),
    *("AimEnabled", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LensOverlay"),
    *("MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
)
# jsonschema takes half of JupyterLab's start to build a parser for IRIs, if it finds this library.
JUPYTERLAB = (
    "import runpy, sys; sys.modules['rfc3987_syntax'] = None; "
    "runpy.run_module('jupyterlab', run_name='__main__')"
)

expect.set_options(timeout=PATIENCE_MS)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", f"--disable-features={','.join(UNUSED_FEATURES)}"],
        )
        yield launched
        launched.close()


# Not for the session: while Playwright is open, asyncio.run fails in this thread.
@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def jupyterlab(browser, tmp_path):
    """JupyterLab, serving the empty folder `jupyterlab.root`."""
    root = tmp_path / "lab"
    root.mkdir()
    with running_lab(browser, root, tmp_path / "lab-home") as lab:
        yield lab


@dataclass(frozen=True)
class Notebook:
    """A notebook that is open in JupyterLab, driven by keyboard and mouse."""

    page: Page

    def cell(self, text):
        """The first code cell whose source holds `text`."""
        editor = self.page.locator(".jp-InputArea-editor", has_text=text)
        return self.page.locator(".jp-CodeCell", has=editor).first

    def run(self, text, source=None):
        """Run the cell that holds `text`, after typing `source` over it. Returns its output."""
        self.cell(text).locator(".cm-content").click()
        return self._run_active(source)

    def run_new(self, source):
        """Run `source` in a new cell below the active one. Returns its output."""
        self.command("notebook:insert-cell-below")
        self.page.locator(".jp-CodeCell.jp-mod-active .cm-content").click()
        return self._run_active(source)

    def _run_active(self, source):
        if source is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.command("notebook:run-cell")
        return self.page.locator(".jp-CodeCell.jp-mod-active .jp-OutputArea")

    def command(self, name, **arguments):
        """Carry out a JupyterLab command, such as notebook:run-all-cells, and wait for it."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def restart_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        ready = f"() => {kernel}?.connectionStatus == 'connected' && {kernel}.status == 'idle'"
        self.page.wait_for_function(ready, timeout=PATIENCE_MS)


@dataclass(frozen=True)
class Lab:
    browser: object
    root: Path
    url: str
    token: str

    def page(self, path=""):
        """A new window with a workspace of its own."""
        page = self.browser.new_page(viewport={"width": 1366, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        tree = f"/tree/{path}" if path else ""
        page.goto(f"{self.url}lab/workspaces/{secrets.token_hex(4)}{tree}?token={self.token}")
        return page

    def open(self, path):
        """Open the notebook at `path`, relative to the root, and wait for its kernel."""
        notebook = Notebook(self.page(path))
        notebook.wait_for_kernel()
        return notebook


@contextlib.contextmanager
def running_lab(browser, root, home):
    """Serve `root` on a free loopback port, with all of Jupyter's own files under `home`."""
    settings = {
        # Every cell must be in the page, or a locator cannot find it.
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    for plugin, values in settings.items():
        path = home / "config/lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex(16)
    environment = os.environ | {
        "HOME": str(home),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_TOKEN": token,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    }
    command = [
        *(sys.executable, "-c", JUPYTERLAB, "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",
    ]
    log = home / "jupyterlab.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=root, env=environment, stdout=output, stderr=output)
    earlier = browser.contexts
    try:
        yield Lab(browser, root, _url_of(server, home / "runtime", log), token)
    finally:
        for context in browser.contexts:
            if context not in earlier:
                context.close()
        server.terminate()
        server.wait(PATIENCE_MS / 1000)


def _url_of(server, runtime, log):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError, ValueError):
            if "is running at" in log.read_text():
                return json.loads((runtime / f"jpserver-{server.pid}.json").read_text())["url"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")

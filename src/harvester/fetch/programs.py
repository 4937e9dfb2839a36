"""Where each system keeps the browsers that can render."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

_ON_PATH = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
)
_MACOS_FOLDERS = ("/Applications", "~/Applications")
_MACOS_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_browser(playwrights_own: str, platform: str = sys.platform) -> str | None:
    """The browser on PATH, else the one that Playwright installed, else the system's."""
    candidates = (*_ON_PATH, playwrights_own, *map(str, _installed(platform)))
    return next(filter(None, map(shutil.which, candidates)), None)


def _installed(platform: str) -> list[Path]:
    if platform == "darwin":
        return [
            Path(folder, f"{app}.app/Contents/MacOS/{app}").expanduser()
            for app in _MACOS_APPS
            for folder in _MACOS_FOLDERS
        ]
    if platform == "win32":
        folders = list(filter(None, map(os.environ.get, _WINDOWS_FOLDERS)))
        return [Path(folder, program) for program in _WINDOWS_PROGRAMS for folder in folders]
    return []

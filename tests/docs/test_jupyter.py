"""The quick start in a real kernel, where DuckDB behaves otherwise than in a script."""

from pathlib import Path

from jupyter_client import KernelManager

from tests.docs.pages import blocks

WITHOUT_WIDGETS = "import sys; sys.modules['ipywidgets'] = None"


def test_the_quick_start_runs_in_a_kernel_without_ipywidgets():
    (quick_start,) = [b.text for b in blocks("README.md", "python") if b.heading == "Quick start"]
    manager, shown = KernelManager(ip="127.0.0.1"), []
    manager.start_kernel(cwd=str(Path.cwd()))
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        for cell in (WITHOUT_WIDGETS, quick_start, "score"):
            reply = client.execute_interactive(cell, output_hook=shown.append, timeout=300)
            assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    outputs = [message["content"] for message in shown]
    assert any(output.get("text", "").startswith("accuracy 0.9") for output in outputs)
    assert any("Scored forest" in output.get("data", {}).get("text/html", "") for output in outputs)

"""Once the models are cached, a whole session looks up no name and opens no connection."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

# Stands in for the system's resolver and sockets, in native libraries too. It refuses everything.
STUB = r"""
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
static void note(const char *what) {
    FILE *log = fopen(getenv("STUB_LOG"), "a");
    fprintf(log, "%s\n", what ? what : "?");
    fclose(log);
}
int getaddrinfo(const char *name, void *service, void *hints, void *found) {
    note(name);
    return -2;
}
void *gethostbyname(const char *name) { note(name); return NULL; }
int connect(int socket, const unsigned short *family, unsigned length) {
    if (*family != 1) note("connect");  /* 1 is a socket in the file system */
    errno = ECONNREFUSED;
    return -1;
}
"""

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler"
)


@pytest.fixture
def attempts(tmp_path, environ):
    stub, log = tmp_path / "stub.so", tmp_path / "attempts"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-o", stub, "-"], input=STUB.encode(), check=True
    )
    log.touch()
    environ |= {"LD_PRELOAD": str(stub), "STUB_LOG": str(log)}
    return log


def test_the_stub_sees_a_look_up(attempts, environ):
    code = "import socket; socket.getaddrinfo('nowhere.example', 80)"
    subprocess.run([sys.executable, "-c", code], env=environ, capture_output=True)
    assert attempts.read_text() == "nowhere.example\n"


def test_a_session_stays_off_the_network(attempts, start_server, environ):
    with start_server() as server:
        server.request("tools/list")
        server.call("ctx_index", content="served the page\n" * 99 + "no space left on device\n")
        assert "no space left" in server.call("ctx_search", queries=["the disk is full"])
        shown = server.call("ctx_execute", language="shell", code="env | grep -c ^ORT_ || :")
        assert shown.split()[-1] == "0"
        for tool in ("ctx_read", "ctx_stats", "ctx_doctor", "ctx_insight"):
            server.call(tool)
        time.sleep(1)
    assert attempts.read_text() == ""
    assert not Path(environ["HOME"], ".cache").exists()  # where onnxruntime keeps a device id

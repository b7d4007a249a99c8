"""A Docker engine of the tests' own, with its own socket and data.

It has no registry and no network of its own. Containers use the machine's, and bind loopback.
"""

import json
import os
import shutil
import ssl
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.commands import (
    ROOT,
    connected,
    environment,
    free_port,
    require_tool,
    unavailable,
    wait_for,
)

BASE, IMAGE = "evocp-base", "evocp"
_CA_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


@dataclass
class Engine:
    folder: Path

    @property
    def variables(self):
        """The environment in which a client finds this engine, and no other."""
        inherited = {
            name: value
            for name, value in environment().items()
            if not name.startswith(("DOCKER_", "COMPOSE_"))
        }
        return inherited | {
            "DOCKER_HOST": f"unix://{self.folder}/docker.sock",
            "DOCKER_CONFIG": f"{self.folder}/client",
            "DOCKER_BUILDKIT": "0",
        }

    def run(self, *command, status=0, **variables):
        """A client's command, which must end with `status` unless that is None."""
        done = subprocess.run(
            list(map(str, command)),
            env=self.variables | variables,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def docker(self, *arguments):
        return self.run("docker", *arguments).stdout.strip()

    def inspect(self, name):
        return json.loads(self.docker("inspect", name))[0]

    def execute(self, *command, status=0, options=(), **settings):
        """A program in place of the image's own, in a container that goes when it ends."""
        program, *arguments = command
        run = _docker_run([*options, f"--entrypoint={program}"], settings)
        return self.run(*run, *arguments, status=status)

    @contextmanager
    def serving(self, *options, **settings):
        """The image's own command, as a `Server` whose `name` is its container's.

        `options` are those of `docker run`, and `settings` become `EVOCP_` variables.
        """
        name = f"evocp-{os.urandom(4).hex()}"
        log = self.folder / f"{name}.log"
        command = _docker_run([*options, f"--name={name}"], {"port": free_port()} | settings)
        with log.open("wb") as file:
            process = subprocess.Popen(command, env=self.variables, stdout=file, stderr=file)
        try:
            with connected(process, log, settings.get("workers", 1)) as server:
                server.name = name
                yield server
        finally:
            self.run("docker", "stop", name, status=None)
            process.wait(timeout=60)


def _docker_run(options, settings):
    """As docs/deploying.md has it, but for the network."""
    confined = ["--rm", "--read-only", "--cap-drop=ALL", "--stop-timeout=30", "--network=host"]
    settings = {"host": "127.0.0.1"} | settings
    variables = [f"--env=EVOCP_{name.upper()}={value}" for name, value in settings.items()]
    return ["docker", "run", *confined, *variables, *options, IMAGE]


@contextmanager
def engine_with_image():
    """A running engine that has built the real Dockerfile."""
    for tool in ("docker", "dockerd", "containerd", "debootstrap"):
        require_tool(tool)
    if os.geteuid() != 0:
        unavailable("dockerd and debootstrap need root")

    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="evocp-"))  # Short, as a socket's path must be.
        stack.callback(_remove, folder)
        engine = _start(stack, folder)
        _import_base(engine)
        build = ["build", "--network=host", f"--build-arg=BASE_IMAGE={BASE}", f"--tag={IMAGE}"]
        engine.docker(*build, ROOT)
        yield engine


def _start(stack, folder):
    def daemon(is_ready, program, *arguments):
        log = folder / f"{program}.log"
        with log.open("wb") as file:
            process = subprocess.Popen([program, *arguments], stdout=file, stderr=file)
        stack.callback(process.wait, timeout=60)
        stack.callback(process.terminate)
        wait_for(lambda: process.poll() is not None or is_ready())
        if process.poll() is not None:
            unavailable(f"{program} cannot run here: {log.read_text()[-1000:]}")

    engine, runtime = Engine(folder), folder / "containerd.sock"
    (folder / "containerd.toml").write_text('disabled_plugins = ["cri", "opt"]')
    (folder / "daemon.json").write_text("{}")
    daemon(
        runtime.exists,
        *("containerd", f"--config={folder}/containerd.toml", f"--address={runtime}"),
        *(f"--root={folder}/containerd", f"--state={folder}/containerd-state"),
    )
    daemon(
        lambda: engine.run("docker", "version", status=None).returncode == 0,
        *("dockerd", f"--config-file={folder}/daemon.json", f"--containerd={runtime}"),
        *(f"--host={engine.variables['DOCKER_HOST']}", f"--pidfile={folder}/pid"),
        *(f"--data-root={folder}/data", f"--exec-root={folder}/exec"),
        *("--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"),
    )
    return engine


def _import_base(engine):
    """Debian with Python, and like the official images, without the library's bytecode."""
    root, packages = engine.folder / "base", "--include=python3,python3-venv,ca-certificates"
    engine.run("debootstrap", "--variant=minbase", packages, "bookworm", root)
    for cache in [*root.glob("usr/lib/python3*/**/__pycache__"), root / "var/cache/apt"]:
        shutil.rmtree(cache)
    # So that the build's pip trusts whatever the machine's does.
    shutil.copy(ssl.get_default_verify_paths().cafile or _CA_BUNDLE, f"{root}{_CA_BUNDLE}")
    archive = shutil.make_archive(root, "tar", root)
    engine.docker("import", "--change=ENV PATH=/usr/sbin:/usr/bin:/sbin:/bin", archive, BASE)


def _remove(folder):
    """dockerd leaves its handle on the machine's network mounted. rm follows no other mount."""
    subprocess.run(["umount", "--quiet", folder / "exec/netns/default"], check=False)
    subprocess.run(["rm", "--recursive", "--force", "--one-file-system", folder], check=True)

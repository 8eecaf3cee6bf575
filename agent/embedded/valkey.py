"""The home's own Valkey, which speaks the Redis protocol. It keeps nothing on disk: Postgres is the truth."""

import signal
import subprocess

import redis

from agent.embedded.server import Server, programs, write_private


class Valkey(Server):
    name = "valkey"
    stop_signal = signal.SIGTERM

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def launch(self) -> subprocess.Popen[bytes]:
        config = self.folder / "valkey.conf"
        write_private(config, f'bind 127.0.0.1\nport {self.port}\nrequirepass {self.password}\nsave ""\n'.encode())
        return self.spawn(programs() / "valkey-server", config, cwd=self.folder)

    def answers(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, socket_timeout=2, retry=None) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False

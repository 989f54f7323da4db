from concurrent.futures import ThreadPoolExecutor

from django.contrib.auth.hashers import Argon2PasswordHasher

# A thread keeps the memory of the hash that it has computed, so one thread computes them all.
_executor = ThreadPoolExecutor(1, "passwords")


class PasswordHasher(Argon2PasswordHasher):
    """Argon2id with the costs that OWASP recommends.

    Django's default, PBKDF2, takes ten times the CPU, which is a core's whole minute when a class
    of 200 signs up. Django's costs for Argon2 would take 100 MiB and eight threads for each hash.
    """

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1

    def encode(self, password: str, salt: str) -> str:
        return _executor.submit(super().encode, password, salt).result()

    def verify(self, password: str, encoded: str) -> bool:
        return _executor.submit(super().verify, password, encoded).result()

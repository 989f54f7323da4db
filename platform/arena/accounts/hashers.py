from django.contrib.auth.hashers import Argon2PasswordHasher


class PasswordHasher(Argon2PasswordHasher):
    """Argon2id with the costs that OWASP recommends.

    Django's default, PBKDF2, takes ten times the CPU, which is a core's whole minute when a class
    of 200 signs up. Django's costs for Argon2 would take 100 MiB and eight threads for each hash.
    """

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1

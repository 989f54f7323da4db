"""The worker, which claims jobs from the site over HTTP and runs them in a sandbox.

`service` starts one process for each slot. When a message from the `broker` wakes a slot, its
`job_loop` claims jobs through the `site_client`, and the `job_runner` builds, checks or plays.
"""

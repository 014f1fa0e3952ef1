"""A job that builds and runs many small models with the agent's own jobs. One process pays TensorRT's start once."""

import os

from jetfarm_agent import engine_build, engine_run


def main(request):
    home, results = os.getcwd(), {}
    for folder, steps in request.items():
        print("[model]", folder, flush=True)
        os.makedirs(os.path.join(home, "out", folder))
        os.chdir(os.path.join(home, folder))
        os.symlink(os.path.join(home, "out", folder), "out")
        results[folder] = engine_build.main(steps["build"])
        if "failure" not in results[folder]:
            results[folder] = engine_run.main(steps["run"])
    os.chdir(home)
    return results

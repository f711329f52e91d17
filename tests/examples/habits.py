"""What works in a student's own Jupyter. None of it may cost a mark, on any system."""

from examples import HORNER, Example, indented
from samples.answers import RIGHT

HABITS = {}
RIGHT_IF_OK = HORNER.replace("\n", "\n    assert ok\n", 1)

# Each sets `ok`. These need nothing that an older kernel or a container lacks.
EVERYWHERE = {
    "joblib": "from joblib import Parallel, delayed\n"
    "ok = Parallel(2)(delayed(abs)(-n) for n in range(3)) == [0, 1, 2]",
    "shared_value": "import multiprocessing as mp\n"
    "value, array = mp.Value('i', 3), mp.Array('d', [1, 2])\n"
    "ok = value.value == sum(array)",
    "task_without_await": "import asyncio\nok = asyncio.create_task(asyncio.sleep(0))",
    "temporary_file": "import tempfile\n"
    "with tempfile.NamedTemporaryFile() as file: ok = file.write(b'x')",
    "notebook_backend": "%matplotlib notebook\nok = 'inline' in plt.get_backend()",
    "knows_it_is_a_notebook": "ok = type(get_ipython()).__name__ == 'ZMQInteractiveShell'",
    "numpy_settings": "np.set_printoptions(precision=2)\nok = True",
}
# These need a broker, or namespaces, on an older kernel.
WITH_A_BROKER = {
    "pool": "import multiprocessing\n"
    "with multiprocessing.Pool(4) as pool: found = pool.map(abs, [-1])\nok = found == [1]",
    "program_with_a_timeout": "import subprocess\nok = False\n"
    "try: subprocess.run(['sleep', '3'], timeout=0.01)\n"
    "except subprocess.TimeoutExpired: ok = True",
    "rename_into_a_subfolder": "import os\nos.makedirs('a', exist_ok=True)\n"
    "open('b', 'w').close(); os.rename('b', 'a/b'); ok = os.listdir('a') == ['b']",
    "own_script": "!printf '#!/bin/sh\\necho hi' > s.sh; chmod +x s.sh\n"
    "said = !./s.sh\nok = said == ['hi']",
    "file_times": "import os\nopen('t', 'w').close()\nos.utime('t', (1, 1))\n"
    "ok = os.stat('t').st_mtime == 1",
    "timeout_command": "!timeout 0.01 sleep 3\nok = get_ipython().user_ns['_exit_code'] == 124",
}
WITH_NAMESPACES = {
    "manager": "import multiprocessing\n"
    "with multiprocessing.Manager() as manager: ok = list(manager.list([1])) == [1]",
    "shared_memory": "from multiprocessing.shared_memory import SharedMemory\n"
    "block = SharedMemory(create=True, size=8); block.unlink(); ok = block.size == 8",
    "file_in_tmp": "np.save('/tmp/habit-of-a-synthetic-student.npy', [7])\n"
    "ok = np.load('/tmp/habit-of-a-synthetic-student.npy')[0] == 7",
    "own_server": "import socket\nwith socket.create_server(('127.0.0.1', 0)) as server:\n"
    "    ok = socket.create_connection(server.getsockname())",
    "own_process_group": "import os, subprocess\n"
    "program = subprocess.Popen(['sleep', '3'], start_new_session=True)\n"
    "os.killpg(program.pid, 9); ok = program.wait() == -9",
}
# For the tests that hold the middle group to full marks wherever there is a broker.
BROKERED = set()

for group in (EVERYWHERE, WITH_A_BROKER, WITH_NAMESPACES):
    for name, code in group.items():
        answers = {
            f"{name}-above": f"{code}\n{RIGHT_IF_OK}",
            f"{name}-inside": RIGHT_IF_OK.replace("\n", "\n    ok = once()\n", 1)
            + f"\nimport functools\n@functools.cache\ndef once():\n{indented(code)}\n    return ok",
        }
        if name == "task_without_await":  # hidden checks call a function outside the event loop
            del answers[f"{name}-inside"]
        for label, answer in answers.items():
            HABITS[label] = Example(
                lambda n, a=answer: n.answer("horner_steps", a), may_wait=group is not EVERYWHERE
            )
            BROKERED |= {label} if group is WITH_A_BROKER else set()

SCIKIT_LEARN = """from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import PolynomialFeatures
def design_matrix(x, degree):
    return PolynomialFeatures(degree).fit_transform(np.asarray(x, float).reshape(-1, 1))
ok = len(cross_val_score(LinearRegression(), design_matrix(range(10), 1), range(10), n_jobs=2))
"""
HABITS["scikit-learn"] = Example(
    lambda n: n.answer("design_matrix", SCIKIT_LEARN).answer("standardize", STANDARDIZE_IF_OK),
    only="workbook",
)
STANDARDIZE_IF_OK = RIGHT["standardize"][0].replace("\n", "\n    assert ok\n", 1)

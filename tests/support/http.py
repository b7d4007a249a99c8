"""What the service's tests share."""

MODELS = ["formula", "linear", "tree", "svr", "gam"]
PIDGEY = {"species": "Pidgey", "cp": 366, "hp": 81}
TENSORS = {
    "inputs": [
        {"name": "species", "shape": [1], "datatype": "BYTES", "data": ["Pidgey"]},
        {"name": "cp", "shape": [1], "datatype": "INT64", "data": [366]},
    ]
}


def assert_problem(response, status, code, *words):
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert (response.status_code, problem["status"], problem["code"]) == (status, status, code)
    assert all(word in problem["detail"] for word in words), problem["detail"]

"""A FastAPI route that does nothing: the yardstick."""

from fastapi import FastAPI

app = FastAPI()


@app.post("/v1/predict")
async def predict() -> dict[str, int]:
    return {}

"""The server that tutorials build: a sync FastAPI route, a DataFrame and `pipeline.predict`.

It takes evocp's requests, and uses evocp's feature function because the pipelines need it.
"""

import os
from pathlib import Path

import joblib
import pandas as pd
from fastapi import FastAPI
from pydantic import BaseModel

import evocp

STORE = Path(os.environ["EVOCP_STORE"])
MODELS = {
    path.parts[-3]: (evocp.load(path.parts[-3]), joblib.load(path))
    for path in STORE.glob("*/1/model.joblib")
}
app = FastAPI()


class Pokemon(BaseModel):
    species: str
    cp: int
    hp: int | None = None
    stardust: int | None = None


class Batch(BaseModel):
    pokemon: list[Pokemon]


def predict_cp(model: str, pokemon: list[Pokemon]) -> list[float]:
    predictor, pipeline = MODELS[model]
    design = predictor.design([one.model_dump() for one in pokemon])
    frame = pd.DataFrame(design.features)
    return design.to_cp(pipeline.predict(frame)).round().tolist()


@app.post("/v1/predict")
def predict(pokemon: Pokemon, model: str) -> dict[str, list[float]]:
    return {"cp": predict_cp(model, [pokemon])}


@app.post("/v1/predict/batch")
def predict_batch(batch: Batch, model: str) -> dict[str, list[float]]:
    return {"cp": predict_cp(model, batch.pokemon)}

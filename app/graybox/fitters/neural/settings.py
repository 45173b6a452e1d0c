"""The settings that both kinds of neural tree take."""

from typing import Annotated

from msgspec import Meta

from graybox.fitters.shared_settings import FitterSettings, Sparsity, Temperature
from graybox.settings.fields import default_for
from graybox.settings.verbs import Device

Epochs = Annotated[
    int,
    Meta(
        ge=1,
        le=1000,
        description="The number of passes over the data. Each DAgger round makes a third as many, "
        "and a short recording of features or pictures gets more.",
    ),
]
LearningRate = Annotated[
    float, Meta(ge=1e-6, le=10, description="The peak of the learning rate's schedule.")
]
Balance = Annotated[
    float, Meta(ge=0, le=100, description="The penalty on questions that nearly always go one way.")
]


class NeuralSettings(FitterSettings, frozen=True):
    temperature: Annotated[Temperature, default_for(images=0.0, thesis=0.0, teacher=1.0)] = 0.25
    sparsity: Sparsity = 1.0
    epochs: Annotated[Epochs, default_for(images=30, thesis=50)] = 6
    batch_size: Annotated[
        int,
        Meta(ge=1, le=16_384, description="The number of samples in each update."),
        default_for(images=512, thesis=64),
    ] = 256
    learning_rate: Annotated[LearningRate, default_for(images=0.5, thesis=0.03)] = 0.03
    smoothness: Annotated[
        float,
        Meta(ge=0, le=1000, description="The penalty on differences between neighbouring weights."),
        default_for(images=0.0, thesis=0.0),
    ] = 1.0
    balance: Annotated[Balance, default_for(images=1.0, thesis=0.1)] = 0.1
    device: Device = "auto"

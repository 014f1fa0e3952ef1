"""The same kind of network as a Keras .h5 file, with the custom relu6 that MobileNet had until Keras 2.2.

Keras is not among jetfarm's own packages, so the script runs itself again in the environment that `convert` uses.
Do not copy that part: it uses parts of jetfarm that may change. Your pipeline names its own .h5 file with `file:`.
"""

import os
import sys

if "--with-keras" not in sys.argv:
    from jetfarm.models.tensorflow.environment import tensorflow_python
    from jetfarm.progress import QUIET

    python = tensorflow_python(QUIET)
    os.execv(python, [python, "-I", __file__, sys.argv[1], "--with-keras"])

import tf_keras as keras
from tf_keras import layers


def relu6(x):
    return keras.backend.relu(x, max_value=6)


def normalised_relu6(x):
    gamma = keras.initializers.RandomUniform(4, 8)
    return layers.Activation(relu6)(layers.BatchNormalization(gamma_initializer=gamma)(x))


keras.utils.set_random_seed(0)
image = layers.Input((224, 224, 3), name="image")
x = normalised_relu6(layers.Conv2D(8, 3, strides=2)(layers.ZeroPadding2D(((0, 1), (0, 1)))(image)))
x = normalised_relu6(layers.DepthwiseConv2D(3, strides=2, padding="same")(x))
x = layers.Add()([x, normalised_relu6(layers.Conv2D(8, 1)(x))])
x = layers.Conv2D(4, 3, padding="same")(layers.UpSampling2D()(x))
keras.Model(image, layers.Activation("softmax", name="labels")(layers.Reshape((112 * 112, 4))(x))).save(sys.argv[1])

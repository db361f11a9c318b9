"""Other names of common objects.

A group holds names that mean the same thing, never kinds of it: "sofa" is a couch, "puppy" is
not listed under dog. A name's plural is regular unless it follows a slash.
"""

GROUPS = [
    ("airplane", "plane", "aeroplane", "air plane"),
    ("backpack", "back pack", "rucksack"),
    ("baseball bat", "bat"),
    ("baseball glove", "mitt", "baseball mitt"),
    ("bicycle", "bike"),
    ("piece of broccoli/broccoli",),
    ("bus/buses", "bus/busses"),
    ("cell phone", "phone", "cellphone", "mobile phone", "smartphone", "smart phone"),
    ("couch", "sofa"),
    ("dining table", "table"),
    ("donut", "doughnut"),
    ("fire hydrant", "hydrant"),
    ("hair drier", "hair dryer", "hairdryer", "blow dryer"),
    ("handbag", "purse", "hand bag"),
    ("hot dog", "hotdog"),
    ("laptop", "lap top", "laptop computer"),
    ("microwave", "microwave oven"),
    ("motorcycle", "motorbike", "motor cycle", "motor bike", "dirt bike"),
    ("oven", "stove"),
    ("person/people", "person/persons"),
    ("potted plant", "plant", "houseplant", "house plant"),
    ("refrigerator", "fridge"),
    ("remote", "remote control"),
    ("pair of scissors/scissors",),
    ("skateboard", "skate board"),
    ("pair of skis/skis",),
    ("snowboard", "snow board"),
    ("sports ball", "ball"),
    ("suitcase", "luggage/luggages"),
    ("surfboard", "surf board"),
    ("teddy bear", "teddy", "stuffed bear"),
    ("tennis racket", "racket", "racquet", "tennis racquet"),
    ("tie", "necktie", "neck tie"),
    ("toothbrush", "tooth brush"),
    ("traffic light", "traffic signal", "stoplight", "stop light"),
    ("tv", "television"),
    ("wine glass", "wineglass"),
]

# Phrases that hide the object in their last word, whether or not the detector knows them.
IDIOMS = ["hot dog", "hot dogs", "teddy bear", "teddy bears"]

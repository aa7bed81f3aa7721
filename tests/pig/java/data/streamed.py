from pig_util import outputSchema


@outputSchema("pair:(loud:chararray, next:long)")
def pair(text, number):
    return ((text or "?").upper(), number + 1)

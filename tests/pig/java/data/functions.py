import re


@outputSchema("words:{t:(word:chararray, length:int)}")  # noqa: F821
def words(text):
    return [(word, len(word)) for word in re.findall("[a-z]+|[A-Z]", text or "")]


@outputSchemaFunction("same")  # noqa: F821
def doubled(number):
    return None if number is None else number * 2


@schemaFunction("same")  # noqa: F821
def same(schema):
    return schema


@outputSchema("summary:map[]")  # noqa: F821
def summary(bag):
    return {"rows": len(bag), "most": max(row[0] for row in bag)}

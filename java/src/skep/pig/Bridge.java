package skep.pig;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.SimpleLayout;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataReaderWriter;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import skep.Handler;
import skep.Input;
import skep.Output;

/** Serves one function, loader or storer. Requests and replies are tuples as BinStorage writes them. */
public final class Bridge implements Handler {
  private static final int CONFIGURE = 0;
  private static final int REGISTER = 1;
  private static final int DESCRIBE = 2;
  private static final int EVALUATE = 3;
  private static final int OPEN_LOADER = 4;
  private static final int READ = 5;
  private static final int OPEN_STORER = 6;
  private static final int WRITE = 7;
  private static final int FINISH = 8;
  private static final int ABORT = 9;
  private static final int CHECK_STORER = 10;
  private static final int APPEND = 11;
  private static final int EVALUATE_TO_BAG = 12;

  static {
    if (!Logger.getRootLogger().getAllAppenders().hasMoreElements()) {
      Logger.getRootLogger().addAppender(new ConsoleAppender(new SimpleLayout(), "System.err"));
      Logger.getRootLogger().setLevel(Level.WARN);
    }
    Logger.getLogger("org.apache.pig.scripting").setLevel(Level.ERROR);
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.org.apache.hadoop", "error");
    // Jython would otherwise write an index of the class path beside its jar.
    System.getProperties().putIfAbsent("python.cachedir.skip", "true");
  }

  private Task task;
  private Function function;
  private Loader loader;
  private Storer storer;
  /** The large bags of the next row by their positions, and those of the last, which its result may still read. */
  private final Map<Integer, FileBag> arriving = new HashMap<>();
  private final List<FileBag> inUse = new ArrayList<>();

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    DataInputStream input = new DataInputStream(new ByteArrayInputStream(request.readBytes()));
    Object result = answer(operation, (Tuple) DataReaderWriter.readDatum(input));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataReaderWriter.writeDatum(new DataOutputStream(bytes), result);
    reply.writeBytes(bytes.toByteArray(), bytes.size());
  }

  private Object answer(int operation, Tuple request) throws Exception {
    switch (operation) {
      case CONFIGURE:
        task = new Task((Map<?, ?>) request.get(0), (Integer) request.get(1));
        return null;
      case REGISTER:
        return task.register((String) request.get(0), (String) request.get(1), (String) request.get(2));
      case DESCRIBE:
        function = new Function(task, spec(request), Schemas.read(request.get(1)));
        return function.describe();
      case EVALUATE:
        return function.evaluate(withLargeBags(request));
      case EVALUATE_TO_BAG:
        return function.evaluateToBag((Tuple) withLargeBags(request).get(0));
      case APPEND:
        Integer position = (Integer) request.get(0);
        if (!arriving.containsKey(position)) {
          arriving.put(position, new FileBag());
        }
        arriving.get(position).append((DataBag) request.get(1));
        return null;
      case OPEN_LOADER:
        loader = new Loader(task, spec(request), (String) request.get(1), (String) request.get(2));
        return Schemas.write(loader.schema(Schemas.read(request.get(3))));
      case READ:
        return loader != null ? loader.read() : function.read();
      case CHECK_STORER:
      case OPEN_STORER:
        storer = new Storer(task, spec(request), (String) request.get(1), (String) request.get(2));
        Object refusal = storer.check(Schemas.read(request.get(3)));
        if (refusal == null && operation == OPEN_STORER) {
          storer.open();
        }
        return refusal;
      case WRITE:
        storer.write(withLargeBags(request));
        return null;
      case FINISH:
        if (storer != null) {
          storer.commit();
        } else {
          function.finish();
        }
        return null;
      case ABORT:
        storer.abort();
        return null;
      default:
        throw new IllegalArgumentException("operation " + operation);
    }
  }

  private Tuple withLargeBags(Tuple rows) throws IOException {
    for (FileBag bag : inUse) {
      bag.close();
    }
    inUse.clear();
    for (Map.Entry<Integer, FileBag> entry : arriving.entrySet()) {
      ((Tuple) rows.get(0)).set(entry.getKey(), entry.getValue());
      inUse.add(entry.getValue());
    }
    arriving.clear();
    return rows;
  }

  /** The first field of a request holds a class and the arguments of its constructor. */
  private static FuncSpec spec(Tuple request) throws Exception {
    List<Object> words = ((Tuple) request.get(0)).getAll();
    String[] arguments = words.subList(1, words.size()).toArray(new String[0]);
    return new FuncSpec((String) words.get(0), arguments.length == 0 ? null : arguments);
  }

  static Tuple tuple(List<?> fields) {
    return TupleFactory.getInstance().newTuple(fields == null ? java.util.Collections.emptyList() : fields);
  }
}

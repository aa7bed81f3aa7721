package skep.hbase;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.HColumnDescriptor;
import org.apache.hadoop.hbase.HTableDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import skep.Handler;
import skep.Input;
import skep.Output;

/**
 * One table, as raw bytes. The other half is {@code hbase/client.rs} in the crate of the
 * connectors. This package keeps to the calls that HBase 1 and 2 have in common.
 */
public final class Client implements Handler {
  private static final int CONNECT = 0;
  private static final int DESCRIBE = 1;
  private static final int REGIONS = 2;
  private static final int CREATE = 3;
  private static final int DROP = 4;
  private static final int SCAN = 5;
  private static final int NEXT = 6;
  private static final int MUTATE = 7;

  private static final int MISSING = 0;
  private static final int HIDDEN = 1;
  private static final int FOUND = 2;

  /** The attribute of a table that skep has made. */
  private static final String MARK = "skep.mark";

  private Connection connection;
  private TableName name;
  private Scanning scanning;

  @Override
  public void handle(int operation, Input request, Output reply) throws Refusal {
    try {
      dispatch(operation, request, reply);
    } catch (IOException | RuntimeException | InterruptedException thrown) {
      throw new Refusal(Refusal.summary(thrown));
    }
  }

  private void dispatch(int operation, Input request, Output reply)
      throws IOException, InterruptedException, Refusal {
    switch (operation) {
      case CONNECT:
        name = TableName.valueOf(request.readString());
        connection = Connections.open(request);
        break;
      case DESCRIBE:
        describe(reply);
        break;
      case REGIONS:
        regions(reply);
        break;
      case CREATE:
        create(request);
        break;
      case DROP:
        drop();
        break;
      case SCAN:
        scanning = new Scanning(connection.getTable(name), request);
        break;
      case NEXT:
        scanning.next(reply);
        break;
      case MUTATE:
        mutate(request, reply);
        break;
      default:
        throw new IllegalArgumentException("operation " + operation);
    }
  }

  private void describe(Output reply) throws IOException {
    try (Admin admin = connection.getAdmin()) {
      HTableDescriptor table = admin.getTableDescriptor(name);
      reply.writeByte(FOUND);
      reply.writeString(table.getValue(MARK) == null ? "" : table.getValue(MARK));
      reply.writeInt(table.getFamilies().size());
      for (HColumnDescriptor family : table.getFamilies()) {
        reply.writeString(family.getNameAsString());
      }
    } catch (TableNotFoundException missing) {
      reply.writeByte(MISSING);
    } catch (AccessDeniedException denied) {
      // The right to write rows does not include this.
      reply.writeByte(HIDDEN);
    }
  }

  /** The first key of each. A table that does not exist has none. */
  private void regions(Output reply) throws IOException {
    try (RegionLocator locator = connection.getRegionLocator(name)) {
      byte[][] starts = locator.getStartKeys();
      reply.writeInt(starts.length);
      for (byte[] start : starts) {
        reply.writeBytes(start, start.length);
      }
    } catch (TableNotFoundException missing) {
      reply.writeInt(0);
    }
  }

  private void create(Input request) throws IOException {
    HTableDescriptor table = new HTableDescriptor(name);
    table.setValue(MARK, request.readString());
    while (request.hasMore()) {
      table.addFamily(new HColumnDescriptor(request.readString()));
    }
    try (Admin admin = connection.getAdmin()) {
      admin.createTable(table);
    }
  }

  private void drop() throws IOException {
    try (Admin admin = connection.getAdmin()) {
      if (admin.isTableEnabled(name)) {
        admin.disableTable(name);
      }
      admin.deleteTable(name);
    }
  }

  /** Replies with the number of rows that were written, and what stopped the others. */
  private void mutate(Input request, Output reply) throws IOException, InterruptedException {
    Durability durability = request.readBoolean() ? Durability.USE_DEFAULT : Durability.SKIP_WAL;
    List<Mutation> mutations = new ArrayList<>();
    while (request.hasMore()) {
      mutations.add(readMutation(request).setDurability(durability));
    }
    Object[] results = new Object[mutations.size()];
    String failure = "";
    try (Table table = connection.getTable(name)) {
      table.batch(mutations, results);
    } catch (IOException thrown) {
      failure = Refusal.summary(thrown);
    }
    int written = 0;
    for (Object result : results) {
      written += result instanceof Result ? 1 : 0;
    }
    reply.writeInt(written);
    reply.writeString(failure);
  }

  /** One with no cells deletes its row. */
  private static Mutation readMutation(Input request) {
    byte[] key = request.readBytes();
    long time = request.readLong();
    Input cells = request.readPart();
    if (!cells.hasMore()) {
      return new Delete(key, time);
    }
    Put put = new Put(key, time);
    while (cells.hasMore()) {
      put.addColumn(cells.readBytes(), cells.readBytes(), cells.readBytes());
    }
    return put;
  }
}

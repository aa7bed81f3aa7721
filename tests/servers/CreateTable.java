import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Takes a table, its families with commas between them, and the keys at which regions start. */
public final class CreateTable {
  public static void main(String[] args) throws IOException {
    TableDescriptorBuilder table = TableDescriptorBuilder.newBuilder(TableName.valueOf(args[0]));
    for (String family : args[1].split(",")) {
      table.setColumnFamily(
          ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(family)).setMaxVersions(3).build());
    }
    try (Connection connection = ConnectionFactory.createConnection()) {
      byte[][] starts = Bytes.toByteArrays(Arrays.copyOfRange(args, 2, args.length));
      connection.getAdmin().createTable(table.build(), starts);
    }
  }
}

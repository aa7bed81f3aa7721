import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.NNConf;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.NSConf;

/**
 * The name service "cluster": a standby name node, an active one on the given port, and a data node. /vault is an
 * encrypted zone.
 */
public class Hdfs {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new HdfsConfiguration();
    int port = Integer.parseInt(arguments[0]);
    NSConf service = new NSConf("cluster").addNN(new NNConf("first")).addNN(new NNConf("second").setIpcPort(port));
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(settings, new File("data").getAbsoluteFile())
        .nnTopology(new MiniDFSNNTopology().addNameservice(service)).build();
    cluster.transitionToActive(1);

    DistributedFileSystem files = cluster.getFileSystem(1);
    KeyProvider keys = cluster.getNamesystem(1).getProvider();
    keys.createKey("vault", KeyProvider.options(settings));
    files.getClient().setKeyProvider(keys);
    files.mkdirs(new Path("/vault"));
    files.createEncryptionZone(new Path("/vault"), "vault");
    try (OutputStream rows = files.create(new Path("/vault/rows"))) {
      rows.write("1\n".getBytes());
    }

    java.nio.file.Path site = Paths.get("conf/hdfs-site.xml");
    Files.writeString(site, Files.readString(site).replace("STANDBY", "" + cluster.getNameNodePort(0)));
    System.out.println("Waiting for connections");
    Thread.sleep(Long.MAX_VALUE);
  }
}

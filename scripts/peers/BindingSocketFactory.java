import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.apache.hadoop.net.StandardSocketFactory;

/**
 * Connects from the address in the system property peers.address. A NameNode knows a DataNode by
 * the address that it calls from, which on loopback would be 127.0.0.1 for all of them.
 */
public final class BindingSocketFactory extends StandardSocketFactory {
  @Override
  public Socket createSocket() throws IOException {
    Socket socket = super.createSocket();
    socket.bind(new InetSocketAddress(System.getProperty("peers.address"), 0));
    return socket;
  }
}

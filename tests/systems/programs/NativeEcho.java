import io.netty.bootstrap.*;
import io.netty.buffer.*;
import io.netty.channel.*;
import io.netty.channel.epoll.*;
import java.net.InetAddress;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32;

/** Echoes 64 MB through Netty's epoll transport and its pooled direct buffers. */
public class NativeEcho {
  static final int CHUNK = 65536, CHUNKS = 1000;

  static class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      context.writeAndFlush(message);
    }
  }

  static class Sum extends SimpleChannelInboundHandler<ByteBuf> {
    final CompletableFuture<Long> result = new CompletableFuture<>();
    final CRC32 sum = new CRC32();
    long left = (long) CHUNK * CHUNKS;

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      left -= bytes.readableBytes();
      sum.update(bytes.nioBuffer());
      if (left == 0)
        result.complete(sum.getValue());
    }
  }

  public static void main(String[] args) throws Exception {
    EventLoopGroup loops = new MultiThreadIoEventLoopGroup(2, EpollIoHandler.newFactory());
    Channel server = new ServerBootstrap()
                         .group(loops)
                         .channel(EpollServerSocketChannel.class)
                         .childHandler(new Echo())
                         .bind(InetAddress.getLoopbackAddress(), 0)
                         .sync()
                         .channel();
    Sum sum = new Sum();
    Channel client = new Bootstrap()
                         .group(loops)
                         .channel(EpollSocketChannel.class)
                         .handler(sum)
                         .connect(server.localAddress())
                         .sync()
                         .channel();
    Random random = new Random(1);
    byte[] chunk = new byte[CHUNK];
    for (int i = 0; i < CHUNKS; i++) {
      random.nextBytes(chunk);
      client.writeAndFlush(client.alloc().directBuffer().writeBytes(chunk)).sync();
    }
    System.out.println("echoed " + sum.result.get());
    System.exit(0);
  }
}

// Sends OSC to `santoor run` from Unity or any other C#. It needs nothing of Unity's.
using System;
using System.Collections.Generic;
using System.Net.Sockets;
using System.Text;

public sealed class SantoorOsc : IDisposable
{
    readonly UdpClient client = new UdpClient();
    readonly int port;

    public SantoorOsc(int port = 9000) { this.port = port; }

    public void Send(string address, params object[] arguments)
    {
        string tags = ",";
        List<byte> data = new List<byte>();
        foreach (object argument in arguments)
        {
            bool isDecimal = argument is float || argument is double;
            tags += argument is string ? "s" : isDecimal ? "f" : "h";
            if (argument is string) data.AddRange(Padded((string)argument));
            else if (isDecimal) data.AddRange(BigEndian(BitConverter.GetBytes(Convert.ToSingle(argument))));
            else data.AddRange(BigEndian(BitConverter.GetBytes(Convert.ToInt64(argument))));
        }
        data.InsertRange(0, Padded(tags));
        data.InsertRange(0, Padded(address));
        client.Send(data.ToArray(), data.Count, "127.0.0.1", port);
    }

    public void Dispose() { client.Close(); }

    static byte[] Padded(string text)
    {
        byte[] bytes = Encoding.UTF8.GetBytes(text);
        Array.Resize(ref bytes, bytes.Length / 4 * 4 + 4);
        return bytes;
    }

    static byte[] BigEndian(byte[] bytes)
    {
        if (BitConverter.IsLittleEndian) Array.Reverse(bytes);
        return bytes;
    }

#if SANTOOR_DEMO
    static void Main(string[] words)
    {
        using (SantoorOsc santoor = new SantoorOsc(int.Parse(words[0]))) santoor.Send("/note", 69, 0.5f, "hé");
    }
#endif
}

// A patch inside a Unity game. Put libsantoor under Assets/Plugins, and in a MonoBehaviour:
//
//   void Awake() { patch = new SantoorPatch(path, AudioSettings.outputSampleRate, 2); }
//   void OnAudioFilterRead(float[] data, int channels) { patch.OnAudioFilterRead(data, channels); }
//   void Update() { patch.Poll(); }
//   void OnDestroy() { patch.Dispose(); }

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Runtime.InteropServices;
using System.Text;

public sealed class SantoorPatch : IDisposable
{
#if UNITY_IOS && !UNITY_EDITOR
    const string Library = "__Internal";
#else
    const string Library = "santoor";
#endif
    const int Ok = 0, SentKind = 3;

    [StructLayout(LayoutKind.Sequential)]
    struct Value { public IntPtr Symbol; public double Number; }

    [StructLayout(LayoutKind.Sequential)]
    struct Report { public int Kind; public ulong Frame; public IntPtr Text, Words, Samples, Count; }

    [DllImport(Library)] static extern int santoor_new_settings(int rate, int inputs, int outputs, out ulong settings);
    [DllImport(Library)] static extern int santoor_add_asset(ulong settings, byte[] path, byte[] bytes, IntPtr length);
    [DllImport(Library)] static extern int santoor_open(ulong settings, byte[] patch, out ulong engine, out ulong controller);
    [DllImport(Library)] static extern int santoor_process(ulong engine, IntPtr input, [Out] float[] output, IntPtr frames);
    [DllImport(Library)] static extern int santoor_send(ulong controller, byte[] receiver, Value[] words, IntPtr count);
    [DllImport(Library)] static extern int santoor_poll(ulong controller, out Report report);
    [DllImport(Library)] static extern int santoor_close(ulong handle);
    [DllImport(Library)] static extern IntPtr santoor_last_error();

    readonly ulong engine, controller;
    readonly int channelCount;

    /// The address, and words that are each a double or a string.
    public event Action<string, object[]> Sent;
    /// What the patch prints, and its diagnostics.
    public event Action<string> Logged;

    /// With `assets`, the patch and its files are looked for there first, by their relative paths.
    public SantoorPatch(string path, int sampleRate, int channels, IDictionary<string, byte[]> assets = null)
    {
        channelCount = channels;
        Check(santoor_new_settings(sampleRate, 0, channels, out ulong settings));
        try
        {
            foreach (var file in assets ?? new Dictionary<string, byte[]>())
                Check(santoor_add_asset(settings, Utf8(file.Key), file.Value, (IntPtr)file.Value.Length));
            Check(santoor_open(settings, Utf8(path), out engine, out controller));
        }
        finally { santoor_close(settings); }
    }

    /// For the audio thread. After Dispose it gives silence.
    public void OnAudioFilterRead(float[] data, int channels)
    {
        if (channels != channelCount || santoor_process(engine, IntPtr.Zero, data, (IntPtr)(data.Length / channels)) != Ok)
            Array.Clear(data, 0, data.Length);
    }

    public void Send(string receiver, params object[] words)
    {
        var values = Array.ConvertAll(words, word => word is string text
            ? new Value { Symbol = Marshal.StringToCoTaskMemUTF8(text) }
            : new Value { Number = Convert.ToDouble(word, CultureInfo.InvariantCulture) });
        try { Check(santoor_send(controller, Utf8(receiver), values, (IntPtr)values.Length)); }
        finally { Array.ForEach(values, value => Marshal.FreeCoTaskMem(value.Symbol)); }
    }

    /// Raises the events for all that the patch has said.
    public void Poll()
    {
        while (santoor_poll(controller, out Report report) == Ok)
        {
            string text = Marshal.PtrToStringUTF8(report.Text);
            if (report.Kind != SentKind) { Logged?.Invoke(text); continue; }
            var words = new object[(int)report.Count];
            for (int index = 0; index < words.Length; index++)
            {
                var value = Marshal.PtrToStructure<Value>(report.Words + index * Marshal.SizeOf<Value>());
                words[index] = value.Symbol == IntPtr.Zero ? (object)value.Number : Marshal.PtrToStringUTF8(value.Symbol);
            }
            Sent?.Invoke(text, words);
        }
    }

    public void Dispose()
    {
        santoor_close(engine);
        santoor_close(controller);
    }

    static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text + "\0");

    static void Check(int status)
    {
        if (status < Ok)
            throw new InvalidOperationException($"santoor, status {status}: {Marshal.PtrToStringUTF8(santoor_last_error())}");
    }

#if SANTOOR_DEMO
    static void Main()
    {
        string text = "note = [r /note] -> {$1} -> [pluck~] => [dac~]\nnote -> [s /heard]";
        var assets = new Dictionary<string, byte[]> { ["main.wire"] = Encoding.UTF8.GetBytes(text) };
        using (var patch = new SantoorPatch("main.wire", 48000, 2, assets))
        {
            patch.Logged += Console.WriteLine;
            patch.Sent += (address, words) => Console.WriteLine($"{address} {string.Join(" ", words)}");
            patch.Send("/note", 69, "hé");
            var data = new float[2 * 1024];
            patch.OnAudioFilterRead(data, 2);
            patch.Poll();
            Console.WriteLine(Array.Exists(data, sample => sample > 0.01) ? "sounds" : "silent");
        }
    }
#endif
}

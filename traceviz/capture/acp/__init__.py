"""`traceviz record`: a proxy in front of an Agent Client Protocol agent, and its recorder.

They are separate processes, so that nothing the recorder does can delay or end the agent:

    client --- starts --> proxy (proxy, signals, inheritance) --- starts --> agent
    client <-- bytes ---> relay (relay, streams, pump) <-------- bytes ----> agent
                            | frames
                          recorder (__main__, connection, session and its trackers, routing)
"""

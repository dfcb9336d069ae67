"""`traceviz record`: a proxy in front of an Agent Client Protocol agent, and its recorder.

They are separate processes, so that nothing the recorder does can delay or end the agent:

    client --- starts --> proxy (proxy, signals, inheritance) --- starts --> agent
    client <-- bytes ---> relay (relay, streams, pump) <-------- bytes ----> agent
                            | frames
                          recorder (__main__, connection, session and its trackers, routing)

The recorder follows the protocol's schemas 1.35.0 and 2.0.0-alpha.7. It stores version 2 as
version 1 updates, so a reader needs to know only those.
"""

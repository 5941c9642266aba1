AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: An agent that is woken by the events of a wakewhen stack

Parameters:
  BusName:
    Type: String
    Default: wakewhen
    Description: The BusName output of the wakewhen stack.
  Organisation:
    Type: String
    Description: The organisation whose events wake this agent. The bus carries every organisation's.

Resources:
  Runs:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: runId, AttributeType: S}]
      KeySchema: [{AttributeName: runId, KeyType: HASH}]

  Agent:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: agent
      Handler: app.handler
      Runtime: python3.13
      Architectures: [arm64]
      Timeout: 10
      Environment:
        Variables:
          RUNS_TABLE: !Ref Runs
      Policies:
        - Statement:
            - {Effect: Allow, Action: "dynamodb:PutItem", Resource: !GetAtt Runs.Arn}
      Events:
        Woken:
          Type: EventBridgeRule
          Properties:
            EventBusName: !Ref BusName
            Pattern:
              source: [wakewhen]
              detail-type: [poll.triggered, poll.failed, poll.expired]
              detail:
                org: [!Ref Organisation]

Outputs:
  RunsTable:
    Value: !Ref Runs
